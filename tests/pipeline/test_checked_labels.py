"""`--check-labels` through a whole build, with a checker that knows each thing by its paint."""

from PIL import Image

from ..transforms.inputs import HEIGHT, WIDTH, Annotations

BOX = (200, 100, 300, 300)
PAINTS = {"cow": (200, 30, 30), "sheep": (30, 30, 200), "piano": (30, 200, 30)}
CHECKER = f"""
class ByPaint:
    def score(self, images, texts):
        middles = [image.getpixel((image.width // 2, image.height // 2)) for image in images]
        paints = [{PAINTS}.get(text, (999, 999, 999)) for text in texts]
        return [float(max(abs(a - b) for a, b in zip(*both)) < 20) for both in zip(middles, paints)]
"""


def test_a_thing_whose_crop_shows_another_noun_gives_no_row(tmp_path, tiny_encoder):
    data, photos = Annotations(), {}
    for name, shown in (("cow", "cow"), ("cow", "sheep"), ("piano", "piano"), ("piano", "piano")):
        image = photos[name, shown] = data.vg(name, boxes={name: BOX})
        picture = Image.new("RGB", (WIDTH, HEIGHT), "white")
        picture.paste(PAINTS[shown], (200, 100, 500, 400))
        (tmp_path / image).parent.mkdir(parents=True, exist_ok=True)
        picture.save(tmp_path / image)
    (tmp_path / "checker.py").write_text(CHECKER)
    options = {"images": tmp_path, "picture_encoder": tiny_encoder}

    assert data.build(tmp_path / "plain", **options).where(photos["cow", "sheep"])
    checked = data.build(tmp_path / "checked", check_labels=f"{tmp_path}/checker.py:ByPaint", **options)
    assert checked.where(photos["cow", "cow"]) and not checked.where(photos["cow", "sheep"])
    assert checked.manifest.rules["not_recognised"].slots == 1
