"""Formats seeded queries, in three rounds. With `fresh`, each round has queries of its own."""

import os
import random
import sys
import zlib

import sqlparse

ROUNDS = 3
QUERIES = 7
TEMPLATE = """
select c.{0}, count(*) as orders, sum(o.{1} * (1 - o.{2})) as paid, -- Net of discounts.
case when c.{3} < '2020-01-01' then 'old' else 'new' end as kind
from customers c left join orders o on o.{4} = c.id
where c.region in (select id from regions where {5} > {size}) and o.state <> 'void'
group by c.{0}, c.{3} having count(*) > 2 order by paid desc limit 50;
insert into totals ({0}, {1}, {2}) values ({size}, 'a', null), (2, 'b', now());
update customers set {3} = coalesce({4}, 0) + {size} where id = 7;
"""


def query(dice):
    columns = [f"col_{dice.randrange(1000, 9999)}" for _ in range(6)]
    return TEMPLATE.format(*columns, size=dice.randrange(1000))


seed = int(os.environ.get("AUTORESEARCH_SEED", "0"))
dice = random.Random(seed)
checksum = 0
for _ in range(ROUNDS):
    if "fresh" not in sys.argv:
        dice.seed(seed)
    for _ in range(QUERIES):
        text = sqlparse.format(query(dice), reindent=True, keyword_case="upper")
        checksum = zlib.crc32(text.encode(), checksum)
print(checksum)
