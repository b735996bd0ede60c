"""Views that answer with a piece of a page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from tools.common.errors import Refusal
from tools.common.rest import user_of

Json = dict[str, Any]
View = Callable[..., HttpResponse]

LARGEST_NUMBER = 2**31 - 1


def part(template: str) -> Callable[[Callable[..., Json]], View]:
    """The function takes the request and its user, and returns the template's context."""

    def decorate(context_for: Callable[..., Json]) -> View:
        @wraps(context_for)
        def view(request: HttpRequest, **route: Any) -> HttpResponse:
            if not request.user.is_authenticated:  # a redirect would put the login form in the page
                return JsonResponse({"code": "not_authenticated"}, status=401)
            try:
                return render(request, template, context_for(request, user_of(request), **route))
            except Refusal as refusal:
                return JsonResponse(refusal.as_dict(), status=refusal.status)

        return require_safe(never_cache(view))

    return decorate


def number_in(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return min(int(text[:11]), LARGEST_NUMBER) if text.isdecimal() else None
