"""Manifests of earlier formats, rewritten as they are loaded. Nothing else knows them."""

from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]


def from_format_1(manifest: Json) -> Json:
    """With no notations in its layout, each file is read by what it shows, as format 1 read it."""
    layout, model = manifest["layout"], manifest["model"]
    groups = (name for name, why in layout["left_out"].items() if why == "the group")
    layout["group"], model["nodes"] = next(groups, None), manifest["nodes"]
    if manifest["method"] == "nldt":
        model["root"] = _nldt_node(model["tree"])
        for feature in model["features"]:
            feature["type"] = "indicator" if "category" in feature else "scaled"
    for ensemble in model.get("ensembles", ()):
        trees = [tree for member in ensemble["members"] for tree in member["trees"]]
        for root in filter(None, [*trees, ensemble["forest"]]):
            _omniga_node(root)
        for preparation in ensemble["preparations"]:
            preparation["common"] = {str(at): kept for at, kept in preparation["common"]}
    if preparation := model.get("preparation"):
        preparation["common"] = {}
    return manifest


def _nldt_node(node: Json) -> Json:
    if "totals" in node:
        return node | {"type": "leaf"}
    sides = {side: _nldt_node(node[side]) for side in ("left", "right")}
    return {"type": "split", "rule": node, **sides}


def _omniga_node(node: Json) -> None:
    node["learner"] = {"classname": node["classname"], "options": node["options"]}
    if cut := node["cut"]:
        test = {"categories": [int(cut["value"])]} if cut["nominal"] else {"up_to": cut["value"]}
        node["cut"] = {"conditions": [{"column": cut["column"], **test}]}
    for child in filter(None, node["children"]):
        _omniga_node(child)
