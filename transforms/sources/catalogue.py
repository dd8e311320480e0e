"""Every source. A folder is the first of these that recognises it."""

from . import coco, gqa, hake, scenes, swig, vaw, vg, voc, yolo

SOURCES = {
    source.name: source
    for source in (
        vg.SOURCE,
        swig.SOURCE,
        vaw.SOURCE,
        hake.SOURCE,
        scenes.SOURCE,
        gqa.SOURCE,
        coco.SOURCE,
        voc.SOURCE,
        yolo.SOURCE,
    )
}
