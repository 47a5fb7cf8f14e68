import bz2
import csv
import gzip
import io
import lzma
import random
import zipfile
from datetime import datetime
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest

from nextplace.core.errors import InputError
from nextplace.files.attributes import read_attributes
from nextplace.files.tables import delimited
from nextplace.files.tables.account import Account
from nextplace.files.tables.blocks import tables_in
from nextplace.files.tables.cells import parse_numbers
from nextplace.files.tables.folders import usable_tables
from nextplace.files.tables.headers import find_columns, parse_columns_option

TEXT = "site,name,count\n02000,Main St,7\nNA,Zoë's,8\n"
ROWS = [["02000", "Main St", "7"], ["NA", "Zoë's", "8"]]


def read_table(path, **options):
    [(table, _)] = usable_tables(path, partial(tables_in, **options), id, Account())
    return table.frame()


def table_of(tmp_path, content, name="table.csv", **options):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, **options)


@pytest.mark.parametrize("row", ["7,2024-01-31 10:00,52.5,13.4", "7 52,5 13,4 30,1", "7;52,5;13,4;30,1"])
def test_a_decimal_comma_is_no_separator_where_there_is_no_header(tmp_path, row):
    assert table_of(tmp_path, f"{row}\n" * 9, header=False).shape == (9, 4)


@pytest.mark.parametrize("title", ["", "Counts by time and site\n\n"])
@pytest.mark.parametrize("time", ["21 Mar 2019 19:00", "Thu 21 March 2019 7:00 PM"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_the_spaces_of_a_date_do_not_split_a_narrow_table(tmp_path, separator, time, title):
    text = f"{title}time{separator}Elm St\n" + f"{time}{separator}7\n" * 30
    table = table_of(tmp_path, text, known={"time", "site"})
    assert table.to_dict("list") == {"time": [time] * 30, "Elm St": ["7"] * 30}


def test_a_title_with_a_comma_leaves_a_table_of_spaces_whole(tmp_path):
    table = table_of(
        tmp_path, "Site, Elm\ntime lat lon\n" + "1553194800 52,5 13,4\n" * 30, known={"time", "site", "lat"}
    )
    assert table.to_dict("list") == {"time": ["1553194800"] * 30, "lat": ["52,5"] * 30, "lon": ["13,4"] * 30}


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("inner.csv", data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.rstrip(),
        TEXT.replace(",", ";"),
        TEXT.replace(",", "\t"),
        TEXT.replace(",", " , "),
        TEXT.replace("\n", ",\n"),
        TEXT.replace("7\n", "7,\n").replace("8\n", "8,\n"),
        TEXT.replace("\n", "\n\n,,\n  \n"),
        "Counts for March, by site\n\n" + TEXT,
        "Counts for March,,\n,,\n" + TEXT,
        "# A remark, and more\n" * 100 + TEXT,
        '"site", "name", "count"\n"02000", "Main St", 7\n"NA", "Zoë\'s", 8\n',
        "sep=;\n" + TEXT.replace(",", ";"),
        TEXT.replace("7\n", "7\nsite,name,count\n# a remark\n"),
        'site   name       count\n02000  "Main St"      7\n   NA  Zoë\'s          8\n',
    ],
)
def test_every_form_gives_the_text_as_typed(tmp_path, text):
    table = table_of(tmp_path, text)
    assert list(table.columns) == ["site", "name", "count"]
    assert table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("suffix", "compress"), [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress), ("zip", zipped)]
)
def test_compressed(tmp_path, suffix, compress):
    assert table_of(tmp_path, compress(TEXT.encode()), f"table.csv.{suffix}").to_numpy().tolist() == ROWS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_need_the_option(tmp_path, encoding):
    assert table_of(tmp_path, TEXT.encode(encoding), encoding=encoding).to_numpy().tolist() == ROWS
    with pytest.raises(InputError, match=r"table\.csv.*--encoding"):
        table_of(tmp_path, TEXT.encode(encoding))


def test_a_foreign_byte_far_down_the_file_also_points_to_the_option(tmp_path):
    with pytest.raises(InputError, match="--encoding"):
        table_of(tmp_path, ("a,b\n" + "x,1\n" * 9000 + "é,2\n").encode("cp1252"))


def test_workbook_with_a_cover_sheet_a_title_and_a_second_page(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About these data"])
    for site in ("02000", 17):
        sheet = book.create_sheet()
        for row in (["Counts"], [], ["site", "time"], [site, datetime(2024, 1, 31, 8, 20)]):
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    table = pd.concat(sheet.frame() for sheet in tables_in(tmp_path / "book.xlsx", known={"site", "time"})[1:])
    assert table.to_numpy().tolist() == [["02000", "2024-01-31 08:20:00.000"], ["17", "2024-01-31 08:20:00.000"]]


def test_parquet_keeps_types_and_a_named_index(tmp_path):
    pd.DataFrame({"site": ["02000"], "count": [7]}).set_index("site").to_parquet(tmp_path / "table.parquet")
    assert read_table(tmp_path / "table.parquet").to_dict("list") == {"count": [7], "site": ["02000"]}


@pytest.mark.parametrize("seed", range(8))
def test_ragged_rows_keep_their_place_and_line_across_blocks(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 256)
    rng = random.Random(seed)
    rows = [[f"r{i}", "x, y", "z"][: rng.choice([1, 2, 3, 3, 3, 3, 3, 3])] for i in range(300)]
    rows = [[] if rng.random() < 0.1 else row + [""] * (rng.random() < 0.1) for row in rows]
    buffer = io.StringIO()
    csv.writer(buffer).writerows([["a", "b", "c"], *rows])
    table = table_of(tmp_path, buffer.getvalue()).fillna("")
    expected = {line: [*row, "", ""][:3] for line, row in enumerate(rows, 2) if row}
    assert table.index.tolist() == list(expected)
    assert table.to_numpy().tolist() == list(expected.values())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "a,b\n1,2\n3,4\n5,6,7\n8,9\n", "line 4 has 3 values"),
        ("a.csv", 'a,b,c\n1,2,3\n1,2,3\n4,"5,6\n7,8,9\n1,2,3\n', "line 4 is never closed"),
        ("a.csv", 'a,b\n1,2\n3,"4\n5,6\n7,8\n', "line 3 is never closed"),
        ("a.csv.gz", gzip.compress(TEXT.encode() * 50, mtime=0)[:-20], "cannot be read"),
        ("a.parquet", TEXT, "cannot be read"),
        ("a.xlsx", TEXT, "cannot be read"),
    ],
)
def test_damage_is_one_line_with_the_name(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}") as caught:
        table_of(tmp_path, content, name)
    assert "\n" not in str(caught.value)


def test_roles_go_to_the_option_then_the_name_then_the_earliest_alias():
    aliases = {"user": ["uid", "id"], "lat": ["latitude"], "place": []}
    headers = ["id", "UID", "Latitude (°)", "place"]
    assert find_columns(headers, aliases) == {"user": "UID", "lat": "Latitude (°)", "place": "place"}
    assert find_columns(headers, aliases, {"user": "ID", "lat": 1, "place": None}) == {"user": "id", "lat": "UID"}
    assert find_columns(headers, aliases, ["lat", "-", "user"]) == {"lat": "id", "user": "Latitude (°)"}
    for columns, message in (({"usr": "id"}, "not a role"), ({"user": "who"}, "no column"), (["lat"] * 2, "twice")):
        with pytest.raises(InputError, match=message):
            find_columns(headers, aliases, columns)
    with pytest.raises(InputError, match="could each be 'lat'"):
        find_columns(["lat", "LAT"], aliases)


@pytest.mark.parametrize(
    ("texts", "grouped", "numbers"),
    [
        (["1.5", "-2e3", None], False, [1.5, -2000, np.nan]),
        (["1,234", "−2,5°", "n/a", "#DIV/0!"], False, [1.234, -2.5, np.nan, np.nan]),
        (["1,234", "56"], True, [1234, 56]),
        (["1.234", "56"], True, [1234, 56]),
        (["1.234,5", "1 234"], True, [1234.5, 1234]),
        (["1,234,567", "1,000"], True, [1234567, 1000]),
        (["1.234", "0.5"], True, [1.234, 0.5]),
    ],
)
def test_numbers(texts, grouped, numbers):
    np.testing.assert_array_equal(parse_numbers(pd.Series(texts, dtype="str"), grouped), numbers)


def test_a_bad_or_ambiguous_number_is_named_with_its_line(tmp_path):
    table = table_of(tmp_path, "a;b\n1;1,234\n\nabout 3;2,500\n")
    with pytest.raises(InputError, match="'about 3' in column 'a', line 4"):
        parse_numbers(table["a"])
    with pytest.raises(InputError, match="thousands"):
        parse_numbers(table["b"], grouped=True)


def test_three_decimals_are_not_thousands(tmp_path):
    table = table_of(tmp_path, 'a,b\n57.333,"1,878"\n60,"2,500"\n\nSource: the council\n')
    assert [parse_numbers(table[name], grouped=True).tolist() for name in "ab"] == [[57.333, 60], [1878, 2500]]
    with pytest.raises(InputError, match="thousands"):
        parse_numbers(table_of(tmp_path, "a;b\n57.333;1\n60;1\n")["a"], grouped=True)


def test_the_columns_option():
    assert parse_columns_option("user=ID, place=") == {"user": "ID", "place": ""}
    assert parse_columns_option("lat,lon,-,time") == ["lat", "lon", "-", "time"]
    with pytest.raises(InputError, match="not both"):
        parse_columns_option("user=ID,time")


def test_attributes(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("Age;ID;gender;postcode\n34,5;007;f;02134\nNA;8;m;10001\nNA;8;m;10001\n")
    expected = pd.DataFrame(
        {"Age": [34.5, np.nan], "gender": ["f", "m"], "postcode": ["02134", "10001"]},
        pd.Index(["007", "8"], name="user"),
    )
    pd.testing.assert_frame_equal(read_attributes(path), expected)
    path.write_text("user,age\na,1\na,2\n")
    with pytest.raises(InputError, match="'a' in column 'user', line 3"):
        read_attributes(path)
