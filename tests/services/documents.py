"""OpenAPI documents for the tests."""

TEXT = {"type": "string"}


def document(paths, **more):
    return {"openapi": "3.0.3", "info": {"title": "Test", "version": "1"}, "paths": paths, **more}


def parameter(name, where="query", schema=TEXT, **more):
    return {"name": name, "in": where, "schema": schema, **more}


def body(schema, media_type="application/json"):
    return {"required": True, "content": {media_type: {"schema": schema}}}


def fields(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def only(method="post", path="/it", components=None, **operation):
    """A document whose one operation becomes the tool `shop_it`."""
    paths = {path: {method: {"operationId": "it", **operation}}}
    return document(paths, components=components or {})


ORDER = parameter("order", "path", required=True, description="Order number")
SHOP = document(
    {
        "/health": {"get": {"operationId": "health"}},
        "/orders/export": {"get": {"operationId": "exportOrders"}},
        "/orders/{order}": {
            "parameters": [ORDER],
            "get": {
                "operationId": "getOrder",
                "summary": "Look up an order",
                "parameters": [parameter("phone"), parameter("X-Channel", "header")],
            },
        },
        "/orders/{order}/refunds": {
            "post": {
                "operationId": "refund",
                "summary": "Refund an order",
                "parameters": [ORDER],
                "requestBody": body(
                    fields("amount", amount={"type": "number", "minimum": 0}, reason=TEXT)
                ),
            }
        },
    }
)
