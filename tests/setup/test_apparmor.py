"""`doctor` on Ubuntu 24.04, where AppArmor denies bubblewrap its namespaces."""

import shutil

import pytest
from harness import needs


@needs.bubblewrap
@pytest.mark.parametrize("switch", ["0", "1"])
def test_doctor_gives_the_step_only_if_the_restriction_is_on(world, switch):
    kernel = world.root / "kernel"
    kernel.mkdir()
    (kernel / "apparmor_restrict_unprivileged_userns").write_text(f"{switch}\n")
    world.launcher = [shutil.which("bwrap"), "--dev-bind", "/", "/", "--ro-bind", kernel, "/proc/sys/kernel"]
    world.stand_in("bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    world.configure()
    (detail,) = [each["detail"] for each in world.json("doctor", code=None)["checks"] if each["check"] == "sandbox"]
    assert "setting up uid map" in detail
    assert (f"profile bwrap {world.bin}/bwrap flags=(unconfined) {{ userns, }}" in detail) == (switch == "1")
