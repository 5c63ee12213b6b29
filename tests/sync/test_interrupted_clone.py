"""An `env clone` into a vault that is killed half-way."""

from tests.support import python
from tests.sync.team import Machine

KILL = """
import os, sys
from pathlib import Path
from vaultkeeper import Continuum
left, link = int(sys.argv[1]), os.link
def counted(source, target, **options):
    global left
    if str(target).startswith(sys.argv[3]):
        left -= 1
    if left < 0:
        os._exit(9)
    return link(source, target, **options)
os.link = counted
Continuum.open(".").env.clone(sys.argv[2], vault=Path(sys.argv[3]))
"""


def test_its_notes_are_no_other_environments_and_it_can_be_run_again(team, ada):
    ada.write("Conflicts/Lost.md", "zebra")
    ada.write("A.md", "zebra")
    ada.sync()
    for step in range(4):
        machine, vault = Machine(team.root, f"m{step}"), team.root / f"vault{step}"
        vault.mkdir()
        machine.run("init", "--vault", vault, "--name", "own")
        assert python(KILL, step, team.remote, vault, cwd=machine.project, env=machine.environ).wait() == 9
        assert not machine.memory.recall("zebra"), step
        assert machine.memory.env.clone(str(team.remote), vault=vault).notes == 2
