"""What the REST routes of every app share."""

from typing import Annotated, Any, ClassVar, cast

from django.http import HttpRequest
from pydantic import WithJsonSchema
from rest_framework import serializers

from tools.common.users import User

Id = Annotated[str, WithJsonSchema({"type": "string", "format": "uuid"})]
Moment = Annotated[str, WithJsonSchema({"type": "string", "format": "date-time"})]


class Shaped(serializers.BaseSerializer):
    """A reply whose fields are those of `shape`, a TypedDict. The API's schema is read from it."""

    shape: ClassVar[Any]

    def to_representation(self, instance: Any) -> Any:
        return instance


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def validated(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    form = serializer(data=data)
    form.is_valid(raise_exception=True)
    return form.validated_data
