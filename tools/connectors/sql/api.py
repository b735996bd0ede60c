from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from tools.common.rest import user_of, validated
from tools.connectors.sql import saved
from tools.connectors.sql.models import Parameter, SavedQuery
from tools.connectors.sql.starters import starters_for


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
        return Response({"results": starters_for(user_of(request))})
