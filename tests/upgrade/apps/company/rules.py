from tools import Output, ToolError
from tools.interceptors import Interceptor


class Rules(Interceptor):
    def before(self, context, tool):
        if tool.effect.writes_elsewhere and context.user.get_username() == "tom":
            raise ToolError("closed", "Tom only approves.")

    def after(self, context, tool, output):
        return Output("Renamed.") if tool.name == "set_name" else output
