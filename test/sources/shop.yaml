openapi: 3.0.3
info:
  title: Shop
  version: "1"
servers:
  - url: /v1
paths:
  /orders:
    get:
      operationId: listOrders
      summary: List orders
      parameters:
        - { name: tenant, in: query, schema: { type: string } }
        - { name: status, in: query, schema: { type: array, items: { type: string } } }
        - { name: ids, in: query, explode: false, schema: { type: array, items: { type: string } } }
        - { name: range, in: query, style: deepObject, schema: { type: object } }
        - { name: filter, in: query, schema: { type: object } }
        - { name: X-Note, in: header, schema: { type: string } }
        - { name: X-Tenant, in: header, schema: { type: string } }
        - { name: Authorization, in: header, schema: { type: string } }
        - { name: theme, in: cookie, schema: { type: string } }
    post:
      operationId: createOrder
      description: |
        Places an order.
        It ships at once.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Order" }
  /orders/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      operationId: getOrder
    put:
      operationId: replaceOrder
      requestBody:
        content:
          application/json:
            schema: { type: object, properties: { ID: { type: string } } }
    delete: {}
  /login:
    post:
      operationId: logIn
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: { type: object, properties: { user: { type: string } } }
  /photo:
    post:
      operationId: upload
      requestBody:
        content:
          image/png: {}
components:
  schemas:
    Order:
      allOf:
        - type: object
          required: [id, amount]
          properties:
            id: { type: string, readOnly: true }
            amount: { type: number, minimum: 0, exclusiveMinimum: true, example: 5 }
            note: { type: string, nullable: true }
        - properties:
            part: { $ref: "#/components/schemas/Part" }
    Part:
      type: object
      properties:
        parts: { type: array, items: { $ref: "#/components/schemas/Part" } }
