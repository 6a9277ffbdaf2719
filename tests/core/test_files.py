import os

import pytest

from guards.core.errors import GuardsError
from guards.core.files import write_atomically


def test_a_file_is_replaced_and_keeps_its_mode(tmp_path):
    file = tmp_path / "hook"
    write_atomically(file, b"old", 0o700)
    write_atomically(file, b"new")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", 0o700)
    assert os.listdir(tmp_path) == ["hook"]


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: os.symlink("other", path)])
def test_what_is_no_regular_file_is_left_alone(tmp_path, make):
    place = tmp_path / "page.html"
    make(place)
    before = os.lstat(place)
    with pytest.raises(GuardsError, match=r"cannot write .*page\.html"):
        write_atomically(place, b"new")
    assert os.lstat(place) == before
