"""The same boxes in each detection format. Photos are {file name: [(class, x, y, w, h), ...]}."""

import io
from functools import cache

from PIL import Image

SIZE = (200, 100)
CLASSES = ["cat", "dog", "fire_hydrant"]
PHOTOS = {
    "yard.jpg": [("cat", 10, 20, 30, 40), ("dog", 100, 5, 90, 60)],
    "street.jpg": [("fire_hydrant", 0, 0, 25, 100)],
    "empty.jpg": [],
}


@cache
def picture(width=SIZE[0], height=SIZE[1], orientation=1, format="JPEG"):
    exif, stored = Image.Exif(), io.BytesIO()
    exif[274] = orientation
    Image.new("RGB", (width, height)).save(stored, format, exif=exif)
    return stored.getvalue()


def pictures_in(folder, photos=PHOTOS):
    return {folder + name: picture() for name in photos}


def as_coco(photos=PHOTOS, official=False):
    images = [
        {"id": n, "file_name": name, "width": SIZE[0], "height": SIZE[1]} for n, name in enumerate(photos)
    ]
    for image in images if official else ():
        image["coco_url"] = f"http://images.cocodataset.org/val2017/{image['file_name']}"
    annotations = [
        {
            "segmentation": [[1, 2, 3, 4, 5, 6]],
            "image_id": n,
            "category_id": CLASSES.index(name) + 1,
            "bbox": box,
        }
        for n, things in enumerate(photos.values())
        for name, *box in things
    ]
    categories = [{"id": n, "name": name} for n, name in enumerate(CLASSES, 1)]
    info = {"description": "COCO 2017 Dataset", "url": "http://cocodataset.org"}
    return {
        "info": info,
        "licenses": [],
        "images": images,
        "annotations": annotations,
        "categories": categories,
    }


def yolo_labels(folder, photos=PHOTOS):
    def line(name, x, y, w, h):
        fractions = (x + w / 2) / SIZE[0], (y + h / 2) / SIZE[1], w / SIZE[0], h / SIZE[1]
        return f"{CLASSES.index(name)} {' '.join(f'{value:.6f}' for value in fractions)}\n"

    return {
        folder + name.replace(".jpg", ".txt"): "".join(line(*thing) for thing in things)
        for name, things in photos.items()
        if things
    }


def voc_object(name, x, y, w, h, more="", tag="object"):
    corners = f"<xmin>{x + 1}</xmin><ymin>{y + 1}</ymin><xmax>{x + w}</xmax><ymax>{y + h}</ymax>"
    return f"<{tag}><name>{name}</name>{more}<bndbox>{corners}</bndbox></{tag}>"


def voc_file(name, body, size=SIZE):
    sides = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    header = "<source><database>The VOC2007 Database</database></source><owner><name>Me</name></owner>"
    return f"<annotation><filename>{name}</filename>{header}{sides}{body}</annotation>"


def voc_files(folder, photos=PHOTOS):
    return {
        folder + name.replace(".jpg", ".xml"): voc_file(name, "".join(voc_object(*thing) for thing in things))
        for name, things in photos.items()
    }
