id: kettle
url: https://shop.example/p/kettle
kind: product
every: 15m
alerts:
  - name: cheap
    when:
      all:
        - {field: price, op: below, value: 50}
        - {field: in_stock, op: equals, value: true}
    cooldown: 6h
  - name: sale
    when: {field: price, op: dropped_by, value: 10%}
notify: [https://hooks.example/price]
