"""`lint-imports` holds the layers. It does not see a circle through a package's `__init__`."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_by_any_path():
    graph = grimp.build_graph("opsagent", "scheduling", "conversations", "tools", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}

    order = list(TopologicalSorter(imports).static_order())  # raises CycleError, naming the circle

    assert order.index("conversations.turns.driver") < order.index("conversations.agent.loop")
