import os
from concurrent.futures import ThreadPoolExecutor

from appliance.state.folder import StateFolder
from appliance.state.lock import Lock, remove_stale_locks


def test_one_holder_at_a_time_and_no_file_is_left(tmp_path):
    state, count = StateFolder(tmp_path), tmp_path / "count"
    count.write_text("0")

    def add(_):
        with Lock(state, "count"):
            count.write_text(str(int(count.read_text()) + 1))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add, range(200)))
    assert count.read_text() == "200"
    assert not list((tmp_path / "locks").iterdir())


def test_an_old_lock_is_removed_only_if_nobody_holds_it(tmp_path):
    state = StateFolder(tmp_path)
    with Lock(state, "held"):
        (held,) = (tmp_path / "locks").iterdir()
        (left := tmp_path / "locks/left").touch()
        for path in (held, left):
            os.utime(path, (1, 1))
        remove_stale_locks(state)
        assert list((tmp_path / "locks").iterdir()) == [held]
        assert not Lock(state, "held").try_acquire()
