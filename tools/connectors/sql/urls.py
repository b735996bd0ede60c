from django.urls import path

from tools.connectors.sql import api

urlpatterns = [
    path("api/saved-queries/", api.SavedQueries.as_view()),
    path("api/saved-queries/proposals/", api.Proposals.as_view()),
    path("api/starters/", api.Starters.as_view()),
]
