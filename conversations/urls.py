from rest_framework.routers import SimpleRouter

from conversations import api

router = SimpleRouter()
router.register("api/sessions", api.Sessions)
router.register("api/turns", api.Turns)
router.register("api/notices", api.Notices)
urlpatterns = router.urls
