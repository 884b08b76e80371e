"""What a report holds, read without a browser."""

import base64
import html
import io
import json
import re

import numpy as np
from PIL import Image


def embedded(page, name):
    return json.loads(re.search(f'<script id="{name}"[^>]*>(.*?)</script>', page, re.DOTALL)[1])


def words(page):
    """The text that is there before any script runs."""
    body = re.sub("<script.*?</script>", "", page[page.index("<body>") :], flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", "", body)).split())


def figures(page):
    return re.findall(r'<img src="([^"]*)"', page)


def picture(url):
    file = io.BytesIO(base64.b64decode(url.partition(",")[2]))
    return np.array(Image.open(file).convert("RGB"))
