package acp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"trapstreet/internal/base/words"
)

// Option is a setting that the agent offers.
type Option struct {
	ID       string   `json:"id"`
	Category string   `json:"category"`
	Current  string   `json:"current"`
	Values   []string `json:"values"`
}

// NotOffered is the error for a model or an option that the agent does not have.
type NotOffered string

func (n NotOffered) Error() string { return string(n) }

// optionsOf leaves out switches, which an agent may offer only to a client that asks for them.
func optionsOf(offered []sdk.SessionConfigOption) []Option {
	options := []Option{}
	for _, each := range offered {
		choice := each.Select
		if choice == nil {
			continue
		}
		option := Option{ID: string(choice.Id), Current: string(choice.CurrentValue), Values: []string{}}
		if choice.Category != nil {
			option.Category = string(*choice.Category)
		}
		var values []sdk.SessionConfigSelectOption
		if choice.Options.Ungrouped != nil {
			values = *choice.Options.Ungrouped
		} else if choice.Options.Grouped != nil {
			for _, group := range *choice.Options.Grouped {
				values = append(values, group.Options...)
			}
		}
		for _, value := range values {
			option.Values = append(option.Values, string(value.Value))
		}
		options = append(options, option)
	}
	return options
}

// Options are those of the session, as they are now.
func (c *Client) Options() []Option { return c.options }

// SetModel sets the option that is for the model, whatever its id.
func (c *Client) SetModel(ctx context.Context, model string) error {
	i := slices.IndexFunc(c.options, func(o Option) bool { return o.Category == string(sdk.SessionConfigOptionCategoryModel) })
	if i < 0 {
		return NotOffered("the agent has no option for the model\nsee what it has with --describe")
	}
	return c.Set(ctx, c.options[i].ID, model)
}

// Set gives an option a value, and checks that the agent took it.
func (c *Client) Set(ctx context.Context, id, value string) error {
	switch option, has := c.option(id); {
	case !has:
		return NotOffered(fmt.Sprintf("the agent has no option %q\nsee what it has with --describe", id))
	case option.Current == value:
		return nil
	case !slices.Contains(option.Values, value):
		return NotOffered(fmt.Sprintf("the agent has no %s %q\nuse one of %s", id, value, words.Short(strings.Join(option.Values, ", "), 2000)))
	}
	reply, err := call[sdk.SetSessionConfigOptionResponse](ctx, c, sdk.AgentMethodSessionSetConfigOption, sdk.SetSessionConfigOptionRequest{
		ValueId: &sdk.SetSessionConfigOptionValueId{SessionId: c.session, ConfigId: sdk.SessionConfigId(id), Value: sdk.SessionConfigValueId(value)},
	})
	if err != nil || len(reply.ConfigOptions) == 0 {
		return err
	}
	c.options = optionsOf(reply.ConfigOptions)
	if option, _ := c.option(id); option.Current != value {
		return NotOffered(fmt.Sprintf("the agent's %s is %q after it was set to %q\nuse another value", id, option.Current, value))
	}
	return nil
}

func (c *Client) option(id string) (Option, bool) {
	i := slices.IndexFunc(c.options, func(o Option) bool { return o.ID == id })
	if i < 0 {
		return Option{}, false
	}
	return c.options[i], true
}
