from rest_framework.routers import SimpleRouter

from tools import api

router = SimpleRouter()
router.register("api/executions", api.Executions)
urlpatterns = router.urls
