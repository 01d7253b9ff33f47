//! Creating the database and its containers.

use azure_data_cosmos::models::{ContainerProperties, ResourceResponse};

use super::{Credential, connection::Connection, explain};
use crate::store::{Failure, StoreError, backend::Bill, migrations::ContainerSpec};

/// Creates the container if it is missing, and returns the partition key paths that it has.
pub async fn container(
    connection: &Connection,
    spec: &ContainerSpec,
    bill: &Bill,
) -> Result<Vec<String>, StoreError> {
    let client = match connection.resolve(spec.name(), bill).await {
        Err(error) if error.failure == Failure::Unprovisioned => {
            create(connection, spec, bill).await?;
            connection.resolve(spec.name(), bill).await?
        }
        resolved => resolved?,
    };
    let response = billed(client.read(None).await, bill)?;
    let properties = response.into_model().map_err(|error| explain(&error, bill))?;
    Ok(properties.partition_key.paths().iter().map(|path| path.to_string()).collect())
}

async fn create(
    connection: &Connection,
    spec: &ContainerSpec,
    bill: &Bill,
) -> Result<(), StoreError> {
    if let Credential::EntraId(_) = connection.account.credential {
        let message = format!(
            "container `{}` is missing, and Entra ID roles cannot create it; deploy the template \
             that `backglass migrate --print-arm` prints",
            spec.name()
        );
        return Err(StoreError::new(Failure::Unprovisioned, message));
    }
    let properties: ContainerProperties =
        serde_json::from_value(spec.0.clone()).expect("migrations are container definitions");
    let (client, name) = (connection.client(bill).await?, connection.account.database.as_str());
    unless_present(billed(client.create_database(name, None).await, bill))?;
    let created = client.database_client(name).create_container(properties, None).await;
    unless_present(billed(created, bill))
}

fn billed<T>(
    result: azure_data_cosmos::Result<ResourceResponse<T>>,
    bill: &Bill,
) -> Result<ResourceResponse<T>, StoreError> {
    let response = result.map_err(|error| explain(&error, bill))?;
    bill.add(response.diagnostics().total_request_charge().value());
    Ok(response)
}

fn unless_present<T>(created: Result<T, StoreError>) -> Result<(), StoreError> {
    match created {
        Err(error) if error.failure != Failure::Precondition => Err(error),
        _ => Ok(()),
    }
}
