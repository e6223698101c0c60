id: passport-office
url: https://office.example/appointments
kind: custom
cron: "*/10 6-18 * * mon-fri"
timezone: Europe/Prague
fields:
  slots:
    type: list
    fields: {day: date, branch: text}
examples:
  slots:
    - {day: 14 April 2027, branch: Town hall}
    - {day: 20 April 2027, branch: North office}
alerts:
  - name: early slot
    when: {field: slots.day, op: before, value: 2027-04-01}
notify: [https://hooks.example/slots]
