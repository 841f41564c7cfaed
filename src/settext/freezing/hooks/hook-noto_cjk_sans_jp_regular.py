"""The font of the `cjk` extra, with its licence, which is among the package's metadata."""

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

datas = collect_data_files("noto_cjk_sans_jp_regular") + copy_metadata("noto-cjk-sans-jp-regular")
