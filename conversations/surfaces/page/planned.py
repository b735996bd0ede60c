"""Turns that a button starts. They make one planned call, and ask no model."""

from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations import actions
from conversations.surfaces.rest.views import TurnSerializer
from tools.api import user_of, validated
from tools.common.errors import Refusal, ToolError
from tools.connectors.sql import saved
from tools.masking import vault
from tools.models import Execution

ACCEPTED = {status.HTTP_202_ACCEPTED: TurnSerializer}


class BatchRetry(serializers.Serializer):
    execution_id = serializers.UUIDField()
    client_id = serializers.CharField(max_length=100, default="")


class SavedQueryRun(serializers.Serializer):
    name = serializers.CharField()
    parameters = serializers.DictField(
        child=serializers.CharField(allow_blank=True, max_length=1000), default=dict
    )
    client_id = serializers.CharField(max_length=100, default="")


class RunSavedQuery(APIView):
    @extend_schema(request=SavedQueryRun, responses=ACCEPTED)
    def post(self, request: Request, session_id: UUID) -> Response:
        """Run a saved query as a turn of this session."""
        user, given = user_of(request), validated(SavedQueryRun, request.data)
        if not (query := saved.queries_for(user).get(given["name"])):
            raise Refusal("not_found", _("That saved query is gone. Choose another."), 404)
        today = timezone.localdate(timezone=ZoneInfo(user.timezone))
        try:
            values = saved.values_for(query, given["parameters"], today)
        except ToolError as error:
            raise Refusal(error.code, error.detail) from None
        shown = [f"{p.label or p.name}: {values[p.name]}" for p in query.parameters.all()]
        # Later turns show this call to the model, so what was typed is masked like a question.
        parameters = vault.mask(user, given["parameters"], vault.OWN_WORDS)
        arguments = {"name": query.name, "parameters": parameters}
        call = {"tool": "run_saved_query", "arguments": arguments}
        return _start(
            request, session_id, "\n".join([query.title, *shown]), given["client_id"], call
        )


class RetryRows(APIView):
    @extend_schema(request=BatchRetry, responses=ACCEPTED)
    def post(self, request: Request, session_id: UUID) -> Response:
        """Propose a batch again. Its new card leaves out the rows that are done or in doubt."""
        given = validated(BatchRetry, request.data)
        batches = Execution.objects.filter(user=user_of(request), tool="for_each_row")
        batch = get_object_or_404(batches, pk=given["execution_id"])
        call = {"tool": batch.tool, "arguments": batch.arguments | {"repeat": False}}
        text = _("Retry the rows that were not done")
        return _start(request, session_id, text, given["client_id"], call)


def _start(
    request: Request, session_id: UUID, text: str, client_id: str, call: dict[str, Any]
) -> Response:
    turn = actions.ask(user_of(request), session_id, text, client_id, planned_call=call)
    return Response(TurnSerializer(turn).data, status.HTTP_202_ACCEPTED)
