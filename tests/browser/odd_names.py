"""Users' text that must stay text, and must fit."""

NAMES = [
    "</script><img src=x onerror=alert(1)>",
    "=cmd()|'/c calc'!A1",
    '<a href="x">%{x}</a> & "Sons" #1 + 50%',
    "中国长江三峡新能源（集团）股份有限公司内蒙古自治区分公司",
    "The" + "Unbroken" * 15,
    "__proto__",
]
INDUSTRIES = {"Energy": "<b>Oil</b> & gas</script>", "Retail": "批发和零售业"}
COLUMN = "<img src=x onerror=alert(2)> 资产负债率 %{y}"
