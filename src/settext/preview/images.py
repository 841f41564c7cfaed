"""Pictures for web pages."""

import base64

from PIL import Image

from settext.draw.pictures import png_bytes


def data_url(image: Image.Image) -> str:
    return "data:image/png;base64," + base64.b64encode(png_bytes(image)).decode("ascii")
