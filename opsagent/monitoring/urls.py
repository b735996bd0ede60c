from django.urls import path

from opsagent.monitoring import views

urlpatterns = [
    path("healthz", views.healthz, name="healthz"),
    path("metrics", views.Metrics.as_view(), name="metrics"),
]
