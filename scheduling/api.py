from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NotRequired
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from typing_extensions import TypedDict

from scheduling import actions, reports, wording
from scheduling.models import Heartbeat, Run, Schedule
from tools.api import ErrorSerializer
from tools.common.rest import Shaped, user_of, validated
from tools.delivery.parts import File
from tools.masking import vault
from tools.shapes import Arguments


class PlannedCall(TypedDict):
    """A call that was decided beforehand, so that no model has to write it."""

    tool: str
    arguments: Arguments
    approved_by: NotRequired[str]


class CallSerializer(Shaped):
    shape = PlannedCall


class ScheduleSerializer(serializers.ModelSerializer):
    enabled = serializers.SerializerMethodField()
    next_runs = serializers.SerializerMethodField()
    when = serializers.SerializerMethodField()
    calendar_warning = serializers.SerializerMethodField()
    kind = serializers.ChoiceField(Schedule.Kind.values)
    state = serializers.ChoiceField(Schedule.State.values)
    target = serializers.CharField(allow_null=True)
    call = CallSerializer(allow_null=True)
    key = serializers.ListField(child=serializers.CharField())
    assistant = serializers.CharField(allow_null=True)

    class Meta:
        model = Schedule
        fields = [
            *("id", "name", "cron", "run_at", "timezone", "when", "enabled", "next_runs", "state"),
            *("paused_because", "kind", "prompt", "call", "alert", "key", "target", "session"),
            *("calendar", "calendar_warning", "paused_until", "board", "assistant", "greeting"),
        ]

    def get_enabled(self, schedule: Schedule) -> bool:
        return schedule.state == Schedule.State.ACTIVE

    def get_next_runs(self, schedule: Schedule) -> list[str]:
        return [due.isoformat() for due in schedule.next_runs]

    def get_when(self, schedule: Schedule) -> str:
        return wording.describe(schedule.rule)

    def get_calendar_warning(self, schedule: Schedule) -> str:
        return wording.unannounced(schedule.rule, schedule.next_runs) if schedule.calendar else ""

    def to_representation(self, schedule: Schedule) -> dict[str, Any]:
        data = super().to_representation(schedule)
        words = {field: data[field] for field in ("name", "prompt", "call", "greeting")}
        return data | vault.reveal(words, owner_id=schedule.user_id)


class RunSerializer(serializers.ModelSerializer):
    error = ErrorSerializer(allow_null=True)

    class Meta:
        model = Run
        fields = [
            *("id", "due_at", "status", "turn", "trigger", "quiet", "delivery", "error"),
            *("started_at", "finished_at"),
        ]


class RunRequest(serializers.Serializer):
    due_at = serializers.DateTimeField(required=False, help_text="Repeat the run due at this time.")
    trial = serializers.BooleanField(default=False, help_text="Deliver it nowhere.")


class EnclosureSerializer(serializers.Serializer):
    name = serializers.CharField()
    mimetype = serializers.CharField()
    base64 = serializers.SerializerMethodField()

    def get_base64(self, file: File) -> str:
        return b64encode(file.content).decode()


class PreviewSerializer(serializers.Serializer):
    target = serializers.CharField()
    title = serializers.CharField()
    form = serializers.CharField(help_text="text, markdown or html")
    messages = serializers.ListField(child=serializers.CharField())
    files = EnclosureSerializer(many=True)


class WallTime(serializers.DateTimeField):
    def enforce_timezone(self, value: datetime) -> datetime:
        return value  # without an offset it is in the schedule's zone, not the user's


class PauseRequest(serializers.Serializer):
    until = WallTime(
        required=False, allow_null=True, help_text="The date or time from which it runs again."
    )


class Schedules(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Any]):
    serializer_class = ScheduleSerializer
    queryset = Schedule.objects.none()

    def get_queryset(self) -> QuerySet[Schedule]:
        return actions.owned_by(user_of(self.request))

    @contextmanager
    def _while_theirs(self) -> Iterator[int]:
        schedule_id = self.get_object().pk
        with transaction.atomic():
            yield actions.lock(schedule_id, user_of(self.request)).pk

    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        with self._while_theirs() as schedule_id:
            actions.delete(schedule_id)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=RunRequest, responses={202: RunSerializer})
    @action(["POST"], detail=True)
    def run(self, request: Request, pk: str) -> Response:
        with self._while_theirs() as schedule_id:
            run = actions.run_now(schedule_id, **validated(RunRequest, request.data))
        return Response(RunSerializer(run).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=PauseRequest)
    @action(["POST"], detail=True)
    def pause(self, request: Request, pk: str) -> Response:
        with self._while_theirs() as schedule_id:
            actions.pause(schedule_id, **validated(PauseRequest, request.data))
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        with self._while_theirs() as schedule_id:
            actions.resume(schedule_id)
        return self.retrieve(request)

    @extend_schema(responses=RunSerializer(many=True))
    @action(["GET"], detail=True)
    def runs(self, request: Request, pk: str) -> Response:
        page = self.paginate_queryset(self.get_object().own_runs)
        return self.get_paginated_response(RunSerializer(page, many=True).data)

    @extend_schema(
        parameters=[OpenApiParameter("run_id", UUID, "path")], responses=PreviewSerializer
    )
    @action(["GET"], detail=True, url_path="runs/(?P<run_id>[^/.]+)/message")
    def message(self, request: Request, pk: str, run_id: str) -> Response:
        """What the target would get of this trial."""
        run = get_object_or_404(self.get_object().own_runs, pk=run_id)
        return Response(PreviewSerializer(reports.preview(run, user_of(request))).data)

    @extend_schema(responses=inline_serializer("Beat", {"beat_alive": serializers.BooleanField()}))
    @action(["GET"], detail=False)
    def health(self, request: Request) -> Response:
        return Response({"beat_alive": Heartbeat.is_alive()})
