from typing import Any, get_args
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from typing_extensions import TypedDict

from conversations import attaching
from conversations.models import Session
from tools.common.rest import Shaped, user_of, validated
from tools.connectors.files import presenting, wording
from tools.connectors.files.presenting import SheetView
from tools.connectors.files.reading import shapes


class Sheets(TypedDict):
    results: list[SheetView]


class SheetsSerializer(Shaped):
    shape = Sheets


class SheetSerializer(Shaped):
    shape = SheetView


@extend_schema_field(OpenApiTypes.BINARY)
class Bytes(serializers.FileField):
    pass


class NewFile(serializers.Serializer):
    file = Bytes(allow_empty_file=True)
    client_id = serializers.CharField(max_length=100, default="", allow_blank=True)


def _choice(values: Any, **options: Any) -> serializers.ChoiceField:
    return serializers.ChoiceField(get_args(values), allow_null=True, **options)


class Correction(serializers.Serializer):
    header_row = serializers.IntegerField(
        min_value=0, required=False, allow_null=True, help_text="From 1. With 0 there is none."
    )
    types = serializers.DictField(
        child=_choice(shapes.ColumnType), required=False, help_text="By column letter or name."
    )
    date_order = _choice(shapes.DateOrder, required=False)
    decimal_mark = _choice(shapes.DecimalMark, required=False)
    encoding = _choice(shapes.Encoding, required=False)
    hidden_rows = _choice(shapes.RowChoice, required=False)
    total_rows = _choice(shapes.RowChoice, required=False)
    keep_totals = serializers.BooleanField(required=False, allow_null=True)


class OfSession(APIView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        get_object_or_404(Session, pk=kwargs["session_id"], user=user_of(request))


class Files(OfSession):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=SheetsSerializer, operation_id="api_sessions_files_list")
    def get(self, request: Request, session_id: UUID) -> Response:
        return Response(Sheets(results=[*map(presenting.present, presenting.listed(session_id))]))

    @extend_schema(request=NewFile, responses={201: SheetsSerializer})
    def post(self, request: Request, session_id: UUID) -> Response:
        """Each sheet that has rows becomes a result. The next question tells the model of them."""
        sent = validated(NewFile, request.data if request.content_type.startswith("multi") else {})
        if (file := sent["file"]).size > shapes.MAX_BYTES:
            raise wording.refusal("file_too_large")
        sheets = attaching.attach(
            user_of(request), session_id, file.name, file.read(), sent["client_id"]
        )
        return Response(Sheets(results=[*map(presenting.present, sheets)]), status.HTTP_201_CREATED)


class File(OfSession):
    """By its result's id or name."""

    @extend_schema(request=Correction, responses=SheetSerializer)
    def patch(self, request: Request, session_id: UUID, result: str) -> Response:
        """Read the sheet another way. It gets a new id, and what was made from it closes."""
        changes = validated(Correction, request.data)
        sheet = attaching.correct(user_of(request), session_id, result, changes)
        return Response(presenting.present(sheet))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, session_id: UUID, result: str) -> Response:
        attaching.remove(user_of(request), session_id, result)
        return Response(status=status.HTTP_204_NO_CONTENT)
