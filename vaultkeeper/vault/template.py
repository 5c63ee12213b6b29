"""The files that a new environment starts with."""

from functools import cache
from pathlib import Path

from vaultkeeper.vault.text import content_hash

# Environments keep the files that they started with, and those are no more the user's for being of an earlier release.
# When a file in `vault_template` changes, add the hash that it had.
_EARLIER = {
    "Home.md": (
        "59d98a7fb99037ca7cf2d6c17dc285b381b2030912c13a8e37d2f03af7b52f97",
        "dd1ca162f79a865fbd8575ab4358aaf369f7022068e5c593b6a42fbd245d4904",
        "f7fb491e25446c42a458ad6e6af31ce34f2f1167edd54729fe8aaacfb26bf39d",
    ),
    "Views/Claims.base": (
        "e230633cde80bf75d1ca24aaa25ec030956ed87fb53afb58d27b3df379b84d62",
        "c1459ef9c0945346d6433ff23edf44c9e1d11d7cd359f897e77aa47493c0ac52",
        "a5f082181ec6dec3bb4e893212809ba508f434a8286fd1f08534d60cb6f27e84",
        "2b08023aa2252f8c1cd45e30c595d44b961e6e59c164e3e20d39bc4c4b1c2dff",
        "7714f26bcdfe12317a9ce7b66b7028fc4dba47c42d93dee480573858ddf85919",
    ),
    "Views/Conflicts.base": (
        "e9843d4d6aad75f91ccf70f20458867e502d2f774329665258fa30a77755e00c",
        "fe30305c63ed8ca45e3caa2272ee459152d73660660c0913f66fdb434452633e",
        "4fc32387d71e1c3e71e6f1617893da9b329d7bad4456a5bfff7b510d912d13c1",
        "1f158b630bc6a68c51344468a39a294733bf530e023535c2caaeaba8d9b8a8ee",
    ),
    "Views/Handoffs.base": (
        "fd11eec9d955ae4aacbe1eaa65240e4e307cda5676aeee92389bfad44fc694cf",
        "8692fe49b6c4fedbfbc24055e3466cd0f5611d82e2d0f3831cdbc8be7dbdd068",
        "39e81e5a9b93fb03ec20495cc46ef7fabc5195ce93a9a75b02a16e630a748c7b",
        "1c04038f33c0e166b6fe71280ba8e6caad778a75eedd35d3fe0be2dd34117d94",
    ),
    "Views/Journal.base": (
        "6b5d411fe15b2d0da728d76e49b8f08ba55c85385fadafc5e6972a578e648fb5",
        "db478b1a50a8f7e9504995bd1e1fb604e1da3d5485c0d18efdce1a4c574c50d3",
        "6bf108b6d00b7ee3ef2a903f97831bc337e92a0571561373bc20c6cfe159edd6",
        "8b8d236d512983b8db3861a9843a0a5b28ecf322d66e395475b2e4be0496617a",
    ),
    "Views/Knowledge.base": (
        "3502f5b7263356a4c2f041b397ce439254ecdc6af3e5cc4cbe1dc14290565b97",
        "b3859ce822e73143a57d932f1e93b6e905f557cf3a60076b79c6ddcd15ec764f",
        "d851a553fd2369d08ee87114084028ac992df385ccf134fcfdff61e0858f36b5",
        "0193468cd647826941d9de97062dfba49c2ee32c7d5e937e508cafa8cf00ed27",
    ),
    "Views/Projects.base": (
        "8c7013c33fefefb33334d04d43bc32c3035b4a29700306273a5f37d7c593cd0f",
        "ccc61531bdb5da1ee0dc5321cd10775aeb98e413faeee9a900eabacc91d02eaf",
        "1e0e1f0940714c4fa7b551994e4f6615221bea063e14fe4900696da76bde13aa",
        "0d5900b97ad5080b3b2a22a991b6f573699f893ee31388c463323e29974ec2a9",
        "38239ad8e0e30d97dacdb33ab18bc6d55569d1e13d44c0ac902fa9a37a16ae7d",
    ),
    "Views/Tasks.base": (
        "f6fc7780324cd3a82efe77c1fa001460cfdc7a95b0e0a57115acffa3056d8f58",
        "85b3125ec8b4c72aaa9aa4aae4683e7de27e74aee223c39b62be4f3409fcd738",
        "d8f65431c7719ddd6c95b9e95af1675cc9b357f60b88274c85bb84461bb6dcad",
        "9221665b2abdd39dc3177d47d49eb2d582491fd15c55303c45d0d807114de70e",
    ),
}


def is_template(path: str, data: bytes) -> bool:
    """Tell whether a file of an environment folder is still as Continuum put it there."""
    return template_files().get(path) == data or is_earlier_template(path, data)


def is_earlier_template(path: str, data: bytes) -> bool:
    """Tell whether a file of an environment folder is still as an earlier release put it there."""
    if path not in _EARLIER:
        return False
    return content_hash(data.replace(b"\r\n", b"\n")) in _EARLIER[path]  # git may have changed the line ends


def newer_view(path: str, one: bytes, other: bytes) -> bytes | None:
    """Return which of two versions of a view to keep: the edited one, or else the later release's.

    Returns None if the file is no view, or if both are edited.
    """
    if not is_view(path):
        return None
    for is_outdated in (is_earlier_template, is_template):
        if is_outdated(path, other):
            return one
        if is_outdated(path, one):
            return other
    return None


def is_view(path: str) -> bool:
    """Tell whether a path in an environment folder is that of one of Continuum's views."""
    return path.endswith(".base") and path in template_files()


@cache
def template_files() -> dict[str, bytes]:
    """Return the content of each file in `vault_template`, by its path in an environment folder."""
    root = Path(__file__).parents[2] / "vault_template"
    files = sorted(file for file in root.rglob("*") if file.suffix in (".md", ".base"))
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}
