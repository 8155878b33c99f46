"""Prints what sqlparse's public API does with edge cases and seeded statements, one line for each call."""

import io
import os
import random

import sqlparse
from sqlparse import tokens

EDGES = [
    *("", " ", "\n", ";", ";;", "(", ")", "((a)", "'open", '"open', "/* open", "--", "\x00", "a.", ".a", ",", "\\d x"),
    "select 1;\r\nselect 2;\rselect 3",
    "select 'a\nb  \n', \"c;d\" from t  \n",
    "create table t (id int primary key, name varchar(20) not null default 'x')",
    "create or replace function f(a int) returns int as $$ begin return a; end; $$ language plpgsql;",
    "create procedure p() begin declare x int; if x > 1 then set x := 2; end if; end; select 1",
    "begin; for r in select 1 loop x := x + 1; end loop; while a do b; end while; commit;",
    "with recursive r(n) as (select 1 union all select n + 1 from r) select * from r",
    "delete from t where a = 1 returning *; drop table if exists t; alter table t add column c int",
    "select " + "(" * 30 + "1" + ")" * 30,
]
ATOMS = [
    *("a", "t.b", "s.t.*", '"Q x"', "`b q`", "[s q]", "größe", "名前", "@v", "#tmp", "null", "true", "current_date"),
    *("1", "-2", "1.5", ".5", "1e3", "0xFF", "''", "'it''s'", "'é;'", "?", ":p", "%s", "%(n)s", "$1", "$$x$$"),
    *("date '2020-01-01'", "interval '2' day", "timestamp '2020-01-01 00:00'"),
]
FORMS = [
    *("{} + {}", "{}*{}", "{} || {}", "{} = {}", "{}<>{}", "{} like {}", "{} and {}", "{} or not {}", "({})"),
    *("f({}, {})", "cast({} as int)", "{}::text", "{}[1]", "{}->>'k'", "{} is not null", "{} in ({}, {})"),
    *("{} between {} and {}", "case when {} then {} else {} end", "(select {} from u where {})"),
    *("sum({}) over (partition by {})", "{} at time zone 'UTC'", "{} /* note */", "{} -- note\n", "/*+ hint */ {}"),
]
STATEMENTS = [
    "select {}, {} as x, {} y from t",
    "select distinct {} from t left outer join u on {} where {} group by {} having {} order by {} desc limit 3",
    "insert into t (a, b) values ({}, {}), ({}, {})",
    "update t set a = {}, b = {} where {};\nselect {}",
]
OPTIONS = [
    {},
    {"reindent": True},
    {"reindent": True, "comma_first": True, "indent_width": 4, "wrap_after": 30},
    {"reindent": True, "indent_tabs": True, "indent_columns": True, "compact": True},
    {"reindent_aligned": True},
    {"keyword_case": "upper", "identifier_case": "capitalize", "truncate_strings": 3},
    {"strip_comments": True, "strip_whitespace": True},
    {"use_space_around_operators": True},
    {"output_format": "python"},
    {"keyword_case": "wrong"},
]

dice = random.Random(os.environ["AUTORESEARCH_SEED"])


def expression(depth):
    if depth == 0 or dice.random() < 0.3:
        return dice.choice(ATOMS)
    return dice.choice(FORMS).format(*(expression(depth - 1) for _ in range(3)))


def statement():
    text = dice.choice(STATEMENTS).format(*(expression(2) for _ in range(6)))
    spelled = dice.choice([str, str, str.upper, str.title])(text)
    return spelled.replace(" ", dice.choice([" ", " ", "  ", "\n", "\t"]))


def tree(token):
    if not token.is_group:
        return str(token.ttype), token.value, token.normalized
    names = token.get_name(), token.get_real_name(), token.get_alias(), token.get_parent_name()
    return type(token).__name__, token.value, names, [tree(child) for child in token.tokens]


def parsed(text):
    return [(each.get_type(), tree(each)) for each in sqlparse.parse(text)]


def walked(text):
    steps = []
    for each in sqlparse.parse(text):
        for index, token in enumerate(each.tokens):
            steps.append((each.token_next(index, skip_cm=True)[0], each.token_prev(index, skip_ws=False)[0]))
            steps.append(each.token_next_by(t=tokens.Keyword, idx=index)[0])
            steps.append((token.match(token.ttype, token.value), token.match(tokens.Keyword, "^f", regex=True)))
    return steps


def show(function, text, **options):
    try:
        result = function(text, **options)
    except Exception as error:
        result = error
    print(function.__name__, ascii(options), ascii(result))


for text in EDGES + [statement() for _ in range(60)]:
    show(parsed, text)
    show(walked, text)
    show(sqlparse.split, text.encode(), strip_semicolon=dice.random() < 0.5)
    show(sqlparse.split, io.StringIO(text))
    for options in dice.sample(OPTIONS, 3):
        show(sqlparse.format, text, **options)
show(parsed, None)
