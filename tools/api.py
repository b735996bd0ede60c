from typing import Any, cast

from django.db.models import QuerySet
from django.http import HttpRequest
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from tools.common.users import User
from tools.executor import decisions
from tools.executor.batches import frozen_rows
from tools.masking.vault import reveal
from tools.models import Execution, Status
from tools.presenting import execution_for


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def validated(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    form = serializer(data=data)
    form.is_valid(raise_exception=True)
    return form.validated_data


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField()
    detail = serializers.CharField()


class ExecutionSerializer(serializers.Serializer):
    """The fields document the schema; the socket shares the code that fills them."""

    execution_id = serializers.UUIDField()
    tool = serializers.CharField()
    arguments = serializers.DictField()
    status = serializers.ChoiceField(Status.values)
    attempts = serializers.IntegerField()
    error = ErrorSerializer(allow_null=True)
    result_id = serializers.UUIDField(allow_null=True)
    card = serializers.DictField()

    def to_representation(self, execution: Execution) -> dict[str, Any]:
        return execution_for(self.context["request"].user, execution)


class ExecutionFilter(serializers.Serializer):
    parent = serializers.UUIDField(required=False)  # type: ignore[assignment]
    status = serializers.ChoiceField(Status.values, required=False)


class Settlement(serializers.Serializer):
    outcome = serializers.ChoiceField(["done", "not_done"])


class Executions(viewsets.ReadOnlyModelViewSet):
    serializer_class = ExecutionSerializer
    queryset = Execution.objects.none()

    def get_queryset(self) -> QuerySet[Execution]:
        given = {name: value for name, value in self.request.query_params.items() if value}
        wanted = validated(ExecutionFilter, given)
        order = ["position"] if "parent" in wanted else ["-created_at", "position"]
        return decisions.visible_to(user_of(self.request)).filter(**wanted).order_by(*order)

    @extend_schema(parameters=[ExecutionFilter])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().list(request, *args, **kwargs)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=True)
    def rows(self, request: Request, pk: str) -> Response:
        """The arguments of each call that a batch's card has frozen."""
        batch = self.get_object()
        arguments = self.paginate_queryset(cast(Any, frozen_rows(batch)))
        viewer = user_of(request)
        return self.get_paginated_response(reveal(arguments, owner_id=batch.user_id, viewer=viewer))

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def approve(self, request: Request, pk: str) -> Response:
        decisions.approve(user_of(request), self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def reject(self, request: Request, pk: str) -> Response:
        decisions.reject(user_of(request), self.get_object())
        return self.retrieve(request)

    @extend_schema(request=Settlement)
    @action(["POST"], detail=True)
    def settle(self, request: Request, pk: str) -> Response:
        execution = self.get_object()
        done = validated(Settlement, request.data)["outcome"] == "done"
        decisions.settle(user_of(request), execution, done=done)
        return self.retrieve(request)
