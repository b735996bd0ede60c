from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from conversations import actions
from conversations.models import Notice, Session, Turn
from conversations.presenting import turns_for_owner
from tools.api import ErrorSerializer, ExecutionSerializer, user_of, validated
from tools.common.values import storable


class SessionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Session
        read_only_fields = ["turn_count", "created_at", "last_active_at"]
        fields = ["id", "title", "archived", "unread", *read_only_fields]

    def create(self, validated_data: dict[str, Any]) -> Session:
        return actions.start_session(self.context["request"].user, validated_data.get("title", ""))

    def update(self, session: Session, validated_data: dict[str, Any]) -> Session:
        # Only the fields given: a turn may be changing the others.
        Session.objects.filter(pk=session.pk).update(**validated_data)
        session.refresh_from_db()
        return session


class SessionFilter(serializers.Serializer):
    search = serializers.CharField(required=False, allow_blank=True, max_length=200)
    archived = serializers.BooleanField(default=False)


class TurnSerializer(serializers.ModelSerializer):
    """The fields document the schema; the socket shares the code that fills them."""

    executions = ExecutionSerializer(many=True)
    error = ErrorSerializer(allow_null=True)

    class Meta:
        model = Turn
        fields = [
            *("id", "session", "number", "status", "question", "answer", "thinking", "error"),
            *("executions", "references", "recommendations", "figures", "trace_id"),
            *("first_response_ms", "total_ms", "rating", "comment", "created_at"),
        ]

    def to_representation(self, turn: Turn) -> dict[str, Any]:
        return turns_for_owner([turn])[0]


class PastedText(serializers.CharField):
    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation(storable(data) if isinstance(data, str) else data)


class Question(serializers.Serializer):
    text = PastedText(allow_blank=True)
    client_id = serializers.CharField(max_length=100, default="", allow_blank=True)


class TurnFilter(serializers.Serializer):
    before = serializers.IntegerField(
        required=False, max_value=2**31 - 1, help_text="Only turns below this number, latest first."
    )


class Rating(serializers.Serializer):
    rating = serializers.ChoiceField(Turn.Rating.values, allow_null=True)
    comment = PastedText(max_length=2000, default="", allow_blank=True)


class Sessions(
    mixins.CreateModelMixin, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Any]
):
    serializer_class = SessionSerializer
    queryset = Session.objects.none()
    http_method_names = ["get", "post", "patch"]

    def get_queryset(self) -> QuerySet[Session]:
        sessions = Session.objects.filter(user=user_of(self.request)).order_by("-last_active_at")
        if self.action != "list":
            return sessions
        wanted = validated(SessionFilter, self.request.query_params.dict())
        if words := wanted.get("search"):
            said = Q(question__icontains=words) | Q(answer__icontains=words)
            turns = Turn.objects.filter(said, session=OuterRef("pk"))
            sessions = sessions.filter(Q(title__icontains=words) | Exists(turns))
        return sessions.filter(archived=wanted["archived"])

    @extend_schema(parameters=[SessionFilter])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().list(request, *args, **kwargs)

    @extend_schema(parameters=[TurnFilter], responses=TurnSerializer(many=True))
    @action(["GET"], detail=True)
    def turns(self, request: Request, pk: str) -> Response:
        turns = self.get_object().turns.order_by("number")
        if before := validated(TurnFilter, request.query_params).get("before"):
            turns = turns.filter(number__lt=before).reverse()
        return self.get_paginated_response(turns_for_owner(self.paginate_queryset(turns) or []))

    @extend_schema(request=Question, responses={202: TurnSerializer})
    @turns.mapping.post
    def ask(self, request: Request, pk: str) -> Response:
        session = self.get_object()
        turn = actions.ask(user_of(request), session.pk, **validated(Question, request.data))
        return Response(TurnSerializer(turn).data, status.HTTP_202_ACCEPTED)


class Turns(mixins.RetrieveModelMixin, viewsets.GenericViewSet[Turn]):
    serializer_class = TurnSerializer
    queryset = Turn.objects.none()

    def get_queryset(self) -> QuerySet[Turn]:
        return Turn.objects.filter(user=user_of(self.request))

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def stop(self, request: Request, pk: str) -> Response:
        actions.stop(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        actions.retry(user_of(request), self.get_object())
        return self.retrieve(request)

    @extend_schema(request=Rating)
    @action(["POST"], detail=True)
    def rate(self, request: Request, pk: str) -> Response:
        actions.rate(self.get_object(), **validated(Rating, request.data))
        return self.retrieve(request)


class NoticeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Notice
        read_only_fields = ["text", "url", "created_at"]
        fields = ["id", "read", *read_only_fields]


class Notices(mixins.ListModelMixin, mixins.UpdateModelMixin, viewsets.GenericViewSet[Notice]):
    serializer_class = NoticeSerializer
    queryset = Notice.objects.none()
    http_method_names = ["get", "patch"]

    def get_queryset(self) -> QuerySet[Notice]:
        return Notice.objects.filter(user=user_of(self.request)).order_by("read", "-created_at")
