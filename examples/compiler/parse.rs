//! The front end: source text to IR, in one pass.

use std::collections::{BTreeMap, BTreeSet};

use irpack::ir::{Handle, Loc};
use irpack::{Builder, Module, Op, Operand};

use super::{Result, ir};

/// The binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 3] = [&["<"], &["+", "-"], &["*", "/", "%"]];

pub fn parse(text: &str) -> Result<Module> {
    let mut parser = Parser {
        text,
        rest: text.trim_start(),
        builder: ir::description().builder()?,
        functions: BTreeMap::new(),
        defined: BTreeSet::new(),
        function: Builder::ROOT,
        variables: BTreeMap::new(),
    };
    while !parser.rest.is_empty() {
        let parsed = parser.function();
        parsed.map_err(|error| format!("line {}: {error}", parser.line()))?;
    }
    for &(module, name) in parser.functions.keys() {
        if module.is_none() && !parser.defined.contains(name) {
            return Err(format!("`{name}` is called but not defined").into());
        }
    }
    Ok(parser.builder.finish()?)
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    builder: Builder,
    /// By module, if it is another one, and name.
    functions: BTreeMap<(Option<&'a str>, &'a str), Handle>,
    defined: BTreeSet<&'a str>,
    function: Handle,
    variables: BTreeMap<&'a str, Handle>,
}

impl<'a> Parser<'a> {
    fn function(&mut self) -> Result<()> {
        self.expect("fn")?;
        let name = self.name()?;
        if !self.defined.insert(name) {
            return Err(format!("`{name}` is defined twice").into());
        }
        self.function = self.callee(None, name);
        let operands = [Operand::Str(name.as_bytes())];
        self.builder
            .define(self.function, Builder::ROOT, ir::FUNC, None, &operands);
        let params = self.list(|it| Ok((it.name()?, it.add(it.function, ir::PARAM, &[]))))?;
        self.variables = params.into_iter().collect();
        self.statements(self.function)
    }

    /// A function may be called before it is defined, so its handle is only declared here.
    fn callee(&mut self, module: Option<&'a str>, name: &'a str) -> Handle {
        *self
            .functions
            .entry((module, name))
            .or_insert_with(|| match module {
                None => self.builder.declare(),
                Some(module) => {
                    let operands = [name, module].map(|text| Operand::Str(text.as_bytes()));
                    self.builder.add(Builder::ROOT, ir::EXTERN, None, &operands)
                }
            })
    }

    fn statements(&mut self, block: Handle) -> Result<()> {
        self.expect("{")?;
        while !self.eat("}") {
            match self.name()? {
                "if" => self.conditional(block, ir::IF)?,
                "while" => self.conditional(block, ir::WHILE)?,
                "return" => {
                    let value = self.expression(block, 0)?;
                    self.add(block, ir::RETURN, &[value.into()]);
                    self.expect(";")?;
                }
                name => {
                    self.expect("=")?;
                    let value = self.expression(block, 0)?;
                    let declare = || self.builder.add(self.function, ir::VAR, None, &[]);
                    let variable = *self.variables.entry(name).or_insert_with(declare);
                    self.add(block, ir::SET, &[variable.into(), value.into()]);
                    self.expect(";")?;
                }
            }
        }
        Ok(())
    }

    fn conditional(&mut self, block: Handle, op: Op) -> Result<()> {
        let statement = self.add(block, op, &[]);
        let [condition, body] = [(); 2].map(|()| self.add(statement, ir::BLOCK, &[]));
        self.expression(condition, 0)?;
        self.statements(body)
    }

    fn expression(&mut self, block: Handle, level: usize) -> Result<Handle> {
        let Some(operators) = LEVELS.get(level) else {
            return self.atom(block);
        };
        let mut left = self.expression(block, level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            let right = self.expression(block, level + 1)?;
            let operands = [Operand::Str(operator.as_bytes()), left.into(), right.into()];
            left = self.add(block, ir::BINARY, &operands);
        }
        Ok(left)
    }

    fn atom(&mut self, block: Handle) -> Result<Handle> {
        if self.eat("(") {
            let value = self.expression(block, 0)?;
            self.expect(")")?;
            return Ok(value);
        }
        let word = self.name()?;
        let callee = if let Ok(number) = word.parse() {
            return Ok(self.add(block, ir::CONST, &[Operand::I64(number)]));
        } else if self.eat(".") {
            let name = self.name()?;
            self.callee(Some(word), name)
        } else if self.peek() == "(" {
            self.callee(None, word)
        } else {
            let variable = *self
                .variables
                .get(word)
                .ok_or(format!("`{word}` has no value"))?;
            return Ok(self.add(block, ir::GET, &[variable.into()]));
        };
        let mut operands = vec![callee.into()];
        operands.extend(self.list(|it| Ok(Operand::from(it.expression(block, 0)?)))?);
        Ok(self.add(block, ir::CALL, &operands))
    }

    /// Items in parentheses, with commas between them.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Adds an instruction whose location is the current byte offset.
    fn add(&mut self, parent: Handle, op: Op, operands: &[Operand<'_, Handle>]) -> Handle {
        let handle = self.builder.add(parent, op, None, operands);
        self.builder
            .set_loc(handle, Some(Loc(self.offset() as u32)));
        handle
    }

    fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn line(&self) -> usize {
        self.text[..self.offset()].split('\n').count()
    }

    /// The next word, or else the next character.
    fn peek(&self) -> &'a str {
        let word = self.rest.len() - self.rest.trim_start_matches(is_word).len();
        &self.rest[..self.rest.ceil_char_boundary(word.max(1))]
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.rest = self.rest[token.len()..].trim_start();
        }
        found
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        match self.eat(token) {
            true => Ok(()),
            false => Err(format!("expected `{token}`, found {:?}", self.peek()).into()),
        }
    }

    fn name(&mut self) -> Result<&'a str> {
        let word = self.peek();
        match word.starts_with(is_word) && self.eat(word) {
            true => Ok(word),
            false => Err(format!("expected a name or a number, found {word:?}").into()),
        }
    }
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
