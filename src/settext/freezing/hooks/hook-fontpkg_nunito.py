"""The default font, with its licence."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("fontpkg_nunito")
