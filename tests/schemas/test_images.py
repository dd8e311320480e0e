import pytest

from vlfoil.schemas.images import image_key


@pytest.mark.parametrize(
    ("image", "key"),
    [
        ("val2017/000000000831.jpg", "coco/831"),
        ("hake/vcoco/COCO_val2014_000000000831.jpg", "coco/831"),
        ("vg/VG_100K/1.jpg", "coco/831"),
        ("hake/hcvrd/2.jpg", "vg/2"),
        ("cam/202401011200.jpg", "cam/202401011200.jpg"),
        ("swig/dialing_8.jpg", "swig/dialing_8.jpg"),
    ],
)
def test_a_path_names_its_photo(image, key):
    assert image_key(image, {1: 831}) == key
