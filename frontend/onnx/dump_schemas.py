"""Writes the onnx package's operator schemas as the rows of the table in schemas.cc."""

import sys
from pathlib import Path

import onnx
from onnx import defs

Option = defs.OpSchema.FormalParameterOption
OPTIONS = {Option.Single: "s", Option.Optional: "o", Option.Variadic: "v"}


def describe(schema: defs.OpSchema) -> onnx.FunctionProto:
    """The operator's attributes, and its body if it has one that suits every node."""
    function = onnx.FunctionProto()
    versions = schema.function_opset_versions  # type: ignore[attr-defined]
    if versions:
        function.ParseFromString(
            schema.get_function_with_opset_version(max(versions))  # type: ignore[attr-defined]
        )
    else:
        function.input.extend(value.name for value in schema.inputs)
    for field in ("doc_string", "attribute", "attribute_proto"):
        function.ClearField(field)
    for name, attribute in sorted(schema.attributes.items()):
        if attribute.default_value.type == onnx.AttributeProto.UNDEFINED:
            function.attribute.append(name)
        else:
            function.attribute_proto.append(attribute.default_value)
    return function


def write_row(schema: defs.OpSchema) -> str:
    inputs = "".join(OPTIONS[value.option] for value in schema.inputs)
    data = describe(schema).SerializeToString()
    text = "".join(f"\\{byte:03o}" for byte in data)
    return (
        f'{{"{schema.domain}", "{schema.name}", {schema.since_version}, "{inputs}", '
        f"{schema.min_input}, {schema.max_input}, {schema.max_output}, "
        f'{{"{text}", {len(data)}}}}},\n'
    )


def main(output: str) -> None:
    schemas = list(defs.get_all_schemas_with_history())
    schemas.sort(key=lambda schema: (schema.domain, schema.name, schema.since_version))
    Path(output).write_text("".join(map(write_row, schemas)))


if __name__ == "__main__":
    main(*sys.argv[1:])
