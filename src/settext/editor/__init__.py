"""The editor in the browser, which `settext preview` serves.

`server.py` hands each request to `api.py`, or to `translating.py` while a catalog is open. They
answer from `workspace.py`, which is the open files with the texts of `drafts.py` laid over them.
"""

from collections.abc import Mapping
from typing import Any

Asked = Mapping[str, str]
"""What a page sends."""
Json = dict[str, Any]
"""What it gets back."""
