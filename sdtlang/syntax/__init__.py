"""Text to a tree with spans, and back."""

from sdtlang.syntax.arguments import match_arguments
from sdtlang.syntax.parser import parse_expression, parse_script, parse_statements
from sdtlang.syntax.printer import deparse, quote_name, quote_string
from sdtlang.syntax.tree import names, names_in, unwrap, walk

__all__ = [
    "deparse",
    "match_arguments",
    "names",
    "names_in",
    "parse_expression",
    "parse_script",
    "parse_statements",
    "quote_name",
    "quote_string",
    "unwrap",
    "walk",
]
