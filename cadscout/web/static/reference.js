// Without `validatorUrl: null`, Swagger UI may send the description's address to a public validator.
SwaggerUIBundle({ url: "/api/openapi.json", dom_id: "#reference", validatorUrl: null, tryItOutEnabled: true });
