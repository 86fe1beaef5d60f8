//! JSON with comments and trailing commas, and none of the parser's other liberties.

use std::sync::Arc;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};

use super::{Budget, Entry, Fault, Source, Value};

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn parse(source: &Arc<Source>) -> Result<Value, Fault> {
    match jsonc_parser::parse_to_ast(&source.text, &CollectOptions::default(), &OPTIONS) {
        Ok(parsed) => parsed.value.map_or(Ok(Value::Null), |root| value(source, root, 0, &mut Budget::default())),
        Err(error) => Err(source.at(error.range().start..error.range().end).fault(error.kind().to_string())),
    }
}

fn value(source: &Arc<Source>, node: ast::Value, depth: usize, budget: &mut Budget) -> Result<Value, Fault> {
    budget.spend(1, depth, &source.at(node.start()..node.start()))?;
    let mut entry = |key: String, start: usize, node: ast::Value| {
        let place = source.at(start..node.end());
        Ok(Entry { key, place, value: value(source, node, depth + 1, budget)? })
    };
    Ok(match node {
        ast::Value::StringLit(text) => Value::Text(text.value.into_owned()),
        ast::Value::NumberLit(number) => Value::Number(number.value.parse().unwrap_or_default()),
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::Array(list) => Value::List(
            list.elements.into_iter().map(|item| entry(String::new(), item.start(), item)).collect::<Result<_, _>>()?,
        ),
        ast::Value::Object(map) => Value::Map(
            map.properties
                .into_iter()
                .map(|pair| entry(pair.name.into_string(), pair.range.start, pair.value))
                .collect::<Result<_, _>>()?,
        ),
    })
}
