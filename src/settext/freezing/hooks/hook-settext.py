"""What settext needs in a frozen game, and the game's own dialogue files."""

from pathlib import Path
from typing import Any

from PyInstaller.utils.hooks import collect_data_files, logger

from settext.freezing.needs import (
    drop_unused_numpy,
    extra_modules,
    files_named,
    font_packages,
    game_code,
    strings_in,
)

datas = collect_data_files("settext", includes=["bugfables/data/*", "script/*.txt"])
hiddenimports = ["fontpkg_nunito"]
# Only settext's imports of these are passed over, not the game's. `hook` adds those in use.
excludedimports = ["pyphen", "settext.exploration", "settext.translation.formats.xlsx"]


def hook(api: Any) -> None:
    graph, program = api.module_graph, Path(api.analysis.inputs[0])
    strings = strings_in(game_code(graph, api.analysis.pathex))
    files = files_named(strings, program.parent)
    for file in files:
        logger.info("settext: shipping %s", file.relative_to(program.parent))
    api.add_datas([(str(file), str(file.parent.relative_to(program.parent))) for file in files])
    for package in {"fontpkg_nunito", *font_packages(graph)}:
        api.add_datas(collect_data_files(package))
    api.add_imports(*extra_modules(strings, files, graph.find_node("openpyxl") is not None))
    drop_unused_numpy(graph)
