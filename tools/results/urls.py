from django.urls import re_path

from tools.results import api

RESULT = r"^api/results/(?P<result_id>[^/]+)/"

urlpatterns = [
    re_path(rf"{RESULT}$", api.Rows.as_view(), name="result"),
    re_path(
        rf"{RESULT}export\.(?P<extension>csv|xlsx)$", api.Export.as_view(), name="result-export"
    ),
    re_path(rf"{RESULT}chart\.(?P<extension>svg|png)$", api.Picture.as_view(), name="result-chart"),
]
