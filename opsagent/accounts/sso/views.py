from collections.abc import Callable
from datetime import timedelta
from functools import wraps

import structlog
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from opsagent.accounts.sessions import PASSWORDLESS, open_session
from opsagent.accounts.sso.failures import NotSignedIn
from opsagent.accounts.sso.identities import SUBJECT, admit

log = structlog.get_logger()


def _step(leads_to: Callable[[HttpRequest], str]) -> Callable[[HttpRequest], HttpResponse]:
    @require_GET
    @never_cache
    @wraps(leads_to)
    def view(request: HttpRequest) -> HttpResponse:
        if not settings.OIDC_ISSUER:
            raise Http404
        try:
            return HttpResponseRedirect(leads_to(request))
        except NotSignedIn as failure:
            log.warning("sign-on failed", outcome=type(failure).__name__, reason=str(failure))
            context = {"advice": failure.advice}
            return render(request, "registration/refused.html", context, status=failure.status)

    return view


@_step
def begin(request: HttpRequest) -> str:
    from opsagent.accounts.sso import provider

    wish = request.GET.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(wish, request.get_host(), request.is_secure())
    return provider.begin(request, wish if is_ours else "/")


@_step
def callback(request: HttpRequest) -> str:
    from opsagent.accounts.sso import provider

    claims, destination = provider.finish(request)
    open_session(request, admit(claims))
    request.session.update({SUBJECT: claims["sub"], PASSWORDLESS: True})
    # Only a sign-in shows that someone has left, or changed groups. A date does not slide.
    request.session.set_expiry(timedelta(hours=settings.OIDC_SESSION_HOURS))
    return destination
