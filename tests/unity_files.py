"""Writes small files in Unity's formats, since no real one may be kept here."""

import struct

from UnityPy.helpers import Tpk, TypeTreeHelper
from UnityPy.helpers.UnityVersion import UnityVersion
from UnityPy.streams import EndianBinaryWriter

VERSION = "2018.4.12f1"
TEXT_ASSET, FONT, ASSET_BUNDLE, RESOURCE_MANAGER = 49, 128, 142, 147


def _blank(node):
    if node.m_Type == "string":
        return ""
    if node.m_Children and node.m_Children[0].m_Type == "Array":
        return []
    return {child.m_Name: _blank(child) for child in node.m_Children} if node.m_Children else 0


def _object(class_id, fields):
    node = Tpk.get_typetree_node(class_id, UnityVersion.from_str(VERSION))
    writer = EndianBinaryWriter(endian="<")
    TypeTreeHelper.write_typetree(_blank(node) | fields, node, writer)
    return writer.bytes


def _padded(data, size):
    return data + bytes(-len(data) % size)


def serialized_file(objects, externals=()):
    """Take (class id, fields) pairs, which get the path ids 1, 2 and so on."""
    classes = sorted({class_id for class_id, _ in objects})
    head = bytes(20) + VERSION.encode() + b"\0" + struct.pack("<i?i", 19, False, len(classes))
    head += b"".join(struct.pack("<i?h16x", class_id, False, -1) for class_id in classes)
    head += struct.pack("<i", len(objects))
    body = b""
    for path_id, (class_id, fields) in enumerate(objects, 1):
        data = _object(class_id, fields)
        head = _padded(head, 4) + struct.pack(
            "<qIIi", path_id, len(body), len(data), classes.index(class_id)
        )
        body = _padded(body + data, 8)
    head += struct.pack("<ii", 0, len(externals))
    head += b"".join(bytes(21) + name.encode() + b"\0" for name in externals) + b"\0"
    start = len(_padded(head, 16))
    header = struct.pack(">IIII4x", len(head) - 20, start + len(body), 17, start)
    return header + _padded(head, 16)[20:] + body


def _assets(texts, fonts):
    objects = [(TEXT_ASSET, {"m_Name": name, "m_Script": text}) for _, name, text in texts]
    return objects + [
        (FONT, {"m_Name": name, "m_FontSize": size, "m_FontData": list(data)})
        for name, size, data in fonts
    ]


def bundle(texts, fonts=()):
    """Take (path, name, text) and (name, size, bytes)."""
    container = [
        (path, {"preloadIndex": 0, "preloadSize": 0, "asset": {"m_FileID": 0, "m_PathID": path_id}})
        for path_id, (path, _, _) in enumerate(texts, 1)
    ]
    data = serialized_file([*_assets(texts, fonts), (ASSET_BUNDLE, {"m_Container": container})])
    index = bytes(16) + struct.pack(">iIIH", 1, len(data), len(data), 0)
    index += struct.pack(">iqqI", 1, 0, len(data), 4) + b"CAB-test\0"
    head = b"UnityFS\0" + struct.pack(">I", 6) + b"5.x.x\0" + VERSION.encode() + b"\0"
    size = len(head) + 20 + len(index) + len(data)
    return head + struct.pack(">qIII", size, len(index), len(index), 0x40) + index + data


def install_game(folder, texts, fonts=(), elsewhere=()):
    """`elsewhere` are the paths of assets in a file that is left out."""
    container = [
        (path, {"m_FileID": 1, "m_PathID": path_id})
        for path_id, (path, _, _) in enumerate(texts, 1)
    ]
    container += [(path, {"m_FileID": 2, "m_PathID": 1}) for path in elsewhere]
    data = folder / "Some Game_Data"
    data.mkdir(parents=True)
    manager = [(RESOURCE_MANAGER, {"m_Container": container})]
    externals = ["resources.assets", "sharedassets1.assets"]
    (data / "globalgamemanagers").write_bytes(serialized_file(manager, externals))
    (data / "resources.assets").write_bytes(serialized_file(_assets(texts, fonts)))
