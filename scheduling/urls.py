from django.urls import path
from rest_framework.routers import SimpleRouter

from scheduling import api, views

router = SimpleRouter()
router.register("api/schedules", api.Schedules)
urlpatterns = [
    path("schedules/", views.schedules, name="schedules"),
    path("schedules/<int:pk>/", views.history, name="schedule"),
    *router.urls,
]
