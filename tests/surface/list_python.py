"""Prints the Python package's public names with their parameters. It reads the source, so nothing need be built."""

import ast
from pathlib import Path

PACKAGE = Path("bindings/python/moondog")


def is_public(name):
    return not name.startswith("_") or name.endswith("__")


def print_definition(prefix, node):
    name = f"{prefix}.{node.name}"
    if isinstance(node, ast.FunctionDef):
        print(name, *(argument.arg for argument in node.args.args))
        for argument in node.args.kwonlyargs:
            print(f"{name}({argument.arg}=)")
        return
    print(name, *(field.target.id for field in node.body if isinstance(field, ast.AnnAssign)))
    for member in node.body:
        if isinstance(member, ast.FunctionDef) and is_public(member.name):
            print_definition(name, member)


def exported_by(tree):
    lists = [node.value for node in tree.body if isinstance(node, ast.Assign) and node.targets[0].id == "__all__"]
    return ast.literal_eval(lists[0]) if lists else []


trees = {path.stem: ast.parse(path.read_text()) for path in PACKAGE.glob("*.py")}
kinds = (ast.FunctionDef, ast.ClassDef)
definitions = {node.name: node for tree in trees.values() for node in tree.body if isinstance(node, kinds)}
for module in ("__init__", "ray"):
    prefix = "moondog" if module == "__init__" else f"moondog.{module}"
    for name in exported_by(trees[module]):
        if name in definitions:
            print_definition(prefix, definitions[name])
        else:
            print(f"{prefix}.{name}")
