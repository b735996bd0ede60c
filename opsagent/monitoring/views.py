from django.contrib.auth import get_user_model
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        get_user_model().objects.exists()
    except DatabaseError:
        problem = {"code": "database", "detail": "The database is down or not migrated."}
        return JsonResponse(problem, status=503)
    return JsonResponse({"status": "ok"})
