"""Tags and filters for the pages."""

import json
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from django import template
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

from conversations.markdown import render

register = template.Library()

register.simple_tag(render, name="markdown")


@register.simple_tag
def icon(name: str) -> SafeString:
    svg = '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>'
    return format_html(svg, static("chat/icons.svg"), name)
