"""A signed-in user of the pages, who finds things by their labels as addresses may move."""

import re
from html import unescape

import httpx2


class Browser:
    def __init__(self, url, name, password):
        self.http = httpx2.Client(base_url=url, timeout=60, verify=False)  # plain HTTP
        self.open("/login/")
        self.submit("/login/", username=name, password=password)

    def open(self, path):
        return self.http.get(path).raise_for_status().text

    def submit(self, path, **fields):
        token = {"csrfmiddlewaretoken": self.http.cookies["csrftoken"]}
        reply = self.http.post(path, data=fields | token)
        assert reply.status_code == 302, re.findall(r"errorlist.*", reply.text) or reply

    def find(self, *labels):
        """The address that these links lead to, from admin's index."""
        path = "/admin/"
        for label in labels:
            path = links(self.open(path))[label]
        return path

    def choices(self, path):
        """A form's options, from label to value."""
        options = re.findall(r'<option value="(\d+)"[^>]*>([^<]*)', self.open(path))
        return {unescape(label): value for value, label in options}


def links(html):
    found = re.findall(r'<a href="(/[^"]*)"[^>]*>([^<]+)</a>', html)
    return {unescape(label).strip(): unescape(path) for path, label in found}


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())
