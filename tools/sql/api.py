from django.utils.translation import get_language
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from tools.api import user_of, validated
from tools.sql import saved
from tools.sql.models import Parameter, SavedQuery, Starter
from tools.sql.rights import catalogs_for

MAX_STARTERS = 6


class ParameterSerializer(serializers.ModelSerializer):
    class Meta:
        model = Parameter
        fields = ["name", "type", "default", "label"]


class SavedQuerySerializer(serializers.ModelSerializer):
    parameters = ParameterSerializer(many=True)

    class Meta:
        model = SavedQuery
        fields = ["name", "title", "description", "parameters"]


class ProposalSerializer(serializers.Serializer):
    result_id = serializers.UUIDField()
    title = serializers.CharField(max_length=200)


class StartersSerializer(serializers.Serializer):
    results = serializers.ListField(child=serializers.CharField())


class SavedQueries(generics.ListAPIView):
    serializer_class = SavedQuerySerializer
    queryset = SavedQuery.objects.none()

    def get_queryset(self) -> list[SavedQuery]:  # type: ignore[override]
        return list(saved.queries_for(user_of(self.request)).values())


class Proposals(views.APIView):
    @extend_schema(request=ProposalSerializer, responses={201: SavedQuerySerializer})
    def post(self, request: Request) -> Response:
        query = saved.propose(user_of(request), **validated(ProposalSerializer, request.data))
        return Response(SavedQuerySerializer(query).data, status=201)


class Starters(views.APIView):
    @extend_schema(responses=StartersSerializer)
    def get(self, request: Request) -> Response:
        catalogs = catalogs_for(user_of(request))
        readable = {
            table.table for catalog in catalogs.values() for table in catalog.tables.values()
        }
        starters = Starter.objects.filter(
            source__name__in=catalogs, language__in=["", get_language()]
        )
        questions = [
            starter.question
            for starter in starters.prefetch_related("tables")
            if readable.issuperset(starter.tables.all())
        ]
        if catalogs and not questions:
            questions = [_("What data can I ask about?")]
        return Response({"results": questions[:MAX_STARTERS]})
