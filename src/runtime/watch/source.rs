//! The calls that list and watch one kind.

use std::pin::Pin;

use futures::AsyncBufRead;
use kube::api::{ListParams, WatchParams};
use kube::core::Request;
use kube::runtime::watcher::Result;
use kube::{Api, Client, Resource};
use serde::de::IgnoredAny;

use super::page::Page;
use crate::runtime::connections::WATCH_SECONDS;

pub type Body = Pin<Box<dyn AsyncBufRead + Send>>;

/// One kind at the API server, with its selectors.
#[derive(Clone)]
pub struct Source {
    client: Client,
    request: Request,
    pub params: ListParams,
    is_metadata_only: bool,
}

impl Source {
    pub fn new<K: Resource>(api: Api<K>, params: ListParams) -> Self {
        Self {
            request: Request::new(api.resource_url()),
            client: api.into_client(),
            params,
            is_metadata_only: K::metadata_api(),
        }
    }

    pub async fn list(&self) -> kube::Result<Body> {
        self.open(if self.is_metadata_only {
            self.request.list_metadata(&self.params)
        } else {
            self.request.list(&self.params)
        })
        .await
    }

    /// The version that the cluster has reached. It has no selector, for which the server would
    /// look through every object.
    pub async fn current_version(&self) -> kube::Result<String> {
        let request = self.request.list_metadata(&ListParams::default().limit(1));
        let mut page = Page::new(self.open(request).await?);
        while page.next::<IgnoredAny>().await?.is_some() {}
        Ok(page.metadata.resource_version.unwrap_or_default())
    }

    pub async fn watch(&self, version: &str) -> kube::Result<Body> {
        let params = WatchParams {
            label_selector: self.params.label_selector.clone(),
            field_selector: self.params.field_selector.clone(),
            timeout: Some(WATCH_SECONDS),
            ..WatchParams::default()
        };
        self.open(if self.is_metadata_only {
            self.request.watch_metadata(&params, version)
        } else {
            self.request.watch(&params, version)
        })
        .await
    }

    async fn open(
        &self,
        request: Result<http::Request<Vec<u8>>, kube::core::request::Error>,
    ) -> kube::Result<Body> {
        let request = request.map_err(kube::Error::BuildRequest)?;
        Ok(Box::pin(self.client.request_stream(request).await?))
    }
}
