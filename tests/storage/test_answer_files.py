import pytest

from vlfoil.schemas.errors import InputError
from vlfoil.storage.answer_files import read_answers

DIGITS, POWER, ZEROS, PLAIN = (
    "12345678901234567890",
    "31415926535897932e12",
    "00000123456789012345",
    "ab" * 10,
)
IDS = [DIGITS, POWER, ZEROS, PLAIN]
CLEAN = (
    f"id,reviewer,answer\n{DIGITS},Zoë,both\n{POWER},Zoë,positive\n{ZEROS},Zoë,neither\n{PLAIN},Zoë,unclear\n"
)


def read(tmp_path, *texts, ids=IDS, encoding="utf-8"):
    for number, text in enumerate(texts):
        (tmp_path / f"file{number}.csv").write_text(text, encoding)
    return read_answers([tmp_path / f"file{number}.csv" for number in range(len(texts))], ids)


def with_ids(text, *spellings):
    for row_id, spelling in zip(IDS, spellings, strict=False):
        text = text.replace(row_id, spelling)
    return text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (with_ids(CLEAN, *(f"'{row_id}" for row_id in IDS)), "utf-8-sig"),
        (with_ids(CLEAN, "1.23457E+19", "3.14E+28", "1.23457E+14"), "cp1252"),
        (with_ids(CLEAN.replace(",", ";"), "1,23457E+19", "3,14159E+28", "123456789012345"), "cp1252"),
        (with_ids(CLEAN.replace(",", "\t"), "12345678901234500000"), "utf-16"),
        ("My review,,\n,,\n" + CLEAN.replace("id,", "ID,").replace("both", "Both ") + ",,\n", "utf-8"),
    ],
)
def test_a_file_from_a_spreadsheet_reads_the_same(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding=encoding) == read(tmp_path, CLEAN)


def test_a_rounded_id_that_fits_two_rows_is_refused(tmp_path):
    with pytest.raises(InputError, match=f"line 2: a spreadsheet has rounded.*{DIGITS} or"):
        read(tmp_path, with_ids(CLEAN, "1.23457E+19"), ids=[*IDS, "12345699999999999999"])


def test_repeats_count_once_and_all_that_is_left_out_is_counted(tmp_path):
    later = f"id,reviewer,answer\n{PLAIN},zoë,positive\n{'cd' * 10},Zoë,both\n{POWER},Bo,\n{POWER},,both\n"
    found = read(tmp_path, CLEAN, CLEAN, later)
    assert [answer[1:3] for answer in found.given if answer.id in (POWER, PLAIN)] == [
        (str(tmp_path / "file2.csv"), "both"),
        ("Zoë", "positive"),
        ("Zoë", "positive"),
    ]
    assert (len(found.given), found.other_rows, found.changed, found.blank) == (5, ["cd" * 10], 1, 1)
    assert "cd" * 10 in next(found.remarks())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("neither", "A"), "line 4: 'A' is no answer"),
        (CLEAN.replace(PLAIN, ""), "line 5: this answer has no id"),
        (CLEAN.replace("answer", "verdict"), "no header names"),
        (CLEAN.partition("\n")[2], "no header names"),
        ("id,reviewer,answer\nabc,Ann,both\n", "1 are for others, such as abc"),
        ("", "there are no answers"),
    ],
)
def test_a_faulty_file_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=f"file0.csv.*{message}"):
        read(tmp_path, text)
