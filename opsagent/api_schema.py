"""The OpenAPI document. Typed replies, errors and the socket's frames come from their types."""

from typing import Any

from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.generators import SchemaGenerator
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from conversations.surfaces.socket.frames import ClientFrame, ServerFrame
from tools.common.errors import ErrorView
from tools.common.rest import Shaped

Schema = dict[str, Any]


class Components(GenerateJsonSchema):
    def normalize_name(self, name: str) -> str:
        return super().normalize_name(name).removesuffix("View")

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_of(shape: Any) -> Schema:
    """With the types that it refers to under `$defs`."""
    place = "#/components/schemas/{model}"
    return TypeAdapter(shape).json_schema(ref_template=place, schema_generator=Components)


class ShapedReply(OpenApiSerializerExtension):
    target_class = Shaped
    match_subclasses = True

    def map_serializer(self, auto_schema: Any, direction: str) -> Schema:
        return schema_of(self.target.shape)


class Generator(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> Schema:
        document = super().get_schema(request, public)
        schemas = document["components"]["schemas"]
        beside_routes = {"Error": ErrorView, "ClientFrame": ClientFrame, "ServerFrame": ServerFrame}
        schemas |= {name: schema_of(shape) for name, shape in beside_routes.items()}
        for schema in list(schemas.values()):
            schemas |= schema.pop("$defs", {})
        error = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        for route in document["paths"].values():
            for operation in route.values():
                operation["responses"]["4XX"] = {"description": "A refusal.", "content": error}
        return document
