import sqlparse

ROUNDS = 10
QUERY = """
select c.name, count(*) as orders, sum(o.total * (1 - o.discount)) as paid, -- Net of discounts.
case when c.since < '2020-01-01' then 'old' else 'new' end as kind
from customers c left join orders o on o.customer = c.id
where c.region in (select id from regions where size > {number}) and o.state <> 'void'
group by c.name, c.since having count(*) > 2 order by paid desc limit 50;
"""

for number in range(ROUNDS):
    sqlparse.format(QUERY.format(number=number), reindent=True, keyword_case="upper")
